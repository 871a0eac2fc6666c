import numpy as np
import pandas as pd
import pytest
from reading.examples import example, triplet, write

from scnormbench import InputError, read_counts
from scnormbench.reading.api import read_cell_table

TABLE = example()
LABELS = pd.DataFrame(
    {"group": ["None", "T cell", "B, naive"] * 4, "depth": np.arange(12) * 700 + 0.5},
    index=pd.Index(TABLE.columns, name="cell"),
)
REVERSED = LABELS[::-1]
WRITERS = {
    "pandas": REVERSED.to_csv(sep="\t"),
    "short header": REVERSED.to_csv(sep=" ", index_label=False, quoting=2),
    "row numbers": REVERSED.reset_index().to_csv(),
    "names last": REVERSED.reset_index().iloc[:, ::-1].to_csv(index=False),
    "excel": "\ufeffMy cells;;\r\n;;\r\n" + REVERSED.to_csv(sep=";", decimal=","),
    "row twice": pd.concat([REVERSED, LABELS[:1]]).to_csv(),
}


def labelled(tmp_path, text):
    write(tmp_path, triplet(TABLE) | {"labels.txt": text})
    return read_counts(tmp_path, cells=tmp_path / "labels.txt")


@pytest.mark.parametrize("writer", WRITERS)
def test_labels_join_by_name(tmp_path, writer):
    for table in (
        labelled(tmp_path, WRITERS[writer]).obs,
        read_cell_table(tmp_path / "labels.txt"),
    ):
        assert table.loc[LABELS.index, list(LABELS)].to_dict() == LABELS.to_dict()
        assert table.shape == LABELS.shape


@pytest.mark.parametrize("respell", [lambda n: n.replace("-", "."), lambda n: n[:-2]])
def test_respelled_names_join_and_say_so(tmp_path, respell, caplog):
    data = labelled(tmp_path, REVERSED.rename(respell).to_csv())
    assert list(data.obs["group"]) == list(LABELS["group"])
    assert "apart from" in caplog.text


def test_a_table_without_header(tmp_path):
    data = labelled(tmp_path, REVERSED[["group"]].to_csv(header=False, sep="\t"))
    assert list(data.obs["group"]) == list(LABELS["group"])


def test_unlisted_cells_are_kept_without_labels(tmp_path, caplog):
    data = labelled(tmp_path, LABELS[2:].assign(good=True).to_csv())
    assert list(data.obs["group"].isna()) == [True] * 2 + [False] * 10
    assert "2 cell(s) are not in labels.txt" in caplog.text
    data.write_h5ad(tmp_path / "copy.h5ad")


def test_types_lose_nothing(tmp_path):
    text = "cell,donor,clone,good,dose,well\n007,01,1.1,TRUE,NA,1E5\nNA,02,1.10,FALSE,2,2E5\n"
    table = read_cell_table(write(tmp_path, {"a.csv": text}) / "a.csv")
    assert list(table.index) == ["007", "NA"]
    assert list(table.loc["NA"]) == ["02", "1.10", False, 2.0, "2E5"]
    assert np.isnan(table["dose"].iloc[0])


def test_the_table_beside_the_matrix_is_the_default(tmp_path, caplog):
    write(tmp_path, {"counts.csv": TABLE.to_csv(), "metadata.tsv": WRITERS["pandas"]})
    assert list(read_counts(tmp_path / "counts.csv").obs["group"]) == list(LABELS["group"])
    write(tmp_path, {"metadata.tsv": "sample\tsex\ns1\tf\n"})
    assert "sex" not in read_counts(tmp_path).obs
    assert "ignored metadata.tsv" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LABELS.rename(str.lower).to_csv(), "names none of the cells"),
        (pd.concat([LABELS, LABELS[:1].assign(group="x")]).to_csv(), "different rows"),
        (LABELS.to_csv().replace('"', ""), "line 4 has 4 fields"),
        ("cell,group\n", "no rows"),
    ],
    ids=range(4),
)
def test_refusals_name_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        labelled(tmp_path, text)
