#!/bin/sh
# Prints running, success or failed for the job with this id. A job that the scheduler ends cannot
# say so itself, so without this Snakemake would wait for it for ever.
case $(squeue --noheader --states all --format %T --jobs "$1" 2>&1) in
    COMPLETED) echo success ;;
    BOOT_FAIL | CANCELLED | DEADLINE | FAILED | NODE_FAIL | OUT_OF_MEMORY | PREEMPTED | TIMEOUT)
        echo failed
        ;;
    *"Invalid job id"*) echo failed ;;
    # Also when the controller does not answer.
    *) echo running ;;
esac
