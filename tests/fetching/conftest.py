import pytest
from fetching.mock_server import MockServer


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    """In use by every test here, so that none can reach a real host."""
    with MockServer() as server:
        for name, value in server.environment(tmp_path / "cache").items():
            monkeypatch.setenv(name, value)
        yield server
