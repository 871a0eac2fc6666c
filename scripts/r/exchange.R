# Reading the input folder and writing the output folder, for the scripts that wrap R packages.
suppressPackageStartupMessages(library(Matrix))
folders <- commandArgs(trailingOnly = TRUE)

read_counts <- function() {
  counts <- as(readMM(file.path(folders[1], "matrix.mtx")), "CsparseMatrix") * 1
  dimnames(counts) <- lapply(file.path(folders[1], c("genes.txt", "cells.txt")), readLines)
  counts
}

# The work's own CPU time, without loading and I/O.
timed <- function(work) {
  seconds <- system.time(work)
  writeLines(format(sum(seconds[c(1, 2, 4, 5)])), file.path(folders[2], "cpu_seconds.txt"))
  work
}

write_size_factors <- function(factors) {
  writeLines(format(factors, digits = 17), file.path(folders[2], "size_factors.txt"))
}

write_values <- function(values) {
  writeLines(rownames(values), file.path(folders[2], "genes.txt"))
  invisible(writeMM(as(values, "CsparseMatrix"), file.path(folders[2], "matrix.mtx")))
}
