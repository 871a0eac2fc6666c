"""Co-expression networks, and the gene programmes that dominate them."""
