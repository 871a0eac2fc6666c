# Simulated data sets. Keys: docs/config.md. Models: docs/simulations.md.
{}
