"""The catalogue of public data sets, and downloading them."""
