"""The quasi-likelihood F test of edgeR 3, which edgeR 4 calls its legacy method."""
