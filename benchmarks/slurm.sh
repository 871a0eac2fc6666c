#!/usr/bin/env bash
# Runs the workflow on a throw-away Slurm with one node, cancels a job midway, and compares the
# scores with a local run's. Arguments after the profile go to `scnormbench run`.
#
#     benchmarks/slurm.sh slurm
#     OUT=results/check benchmarks/slurm.sh cluster-generic --methods raw,tmm --suites depth
#
# Needs root, Debian's slurm-wlm and iproute2, and the `cluster` extra. The daemons live in
# namespaces of their own, where only loopback exists.
set -euo pipefail

if [ -z "${INSIDE_NAMESPACES:-}" ]; then
    INSIDE_NAMESPACES=1 exec unshare --net --uts --mount "$0" "$@"
fi
profile=${1:?give a profile: slurm or cluster-generic}
shift
scratch=$(mktemp -d)
out=${OUT:-$scratch}
mkdir "$scratch"/{etc,state,spool}

# The executor plugin looks for the configuration in Slurm's default place only.
mount --bind "$scratch/etc" /etc/slurm
hostname localhost
ip link set lo up
# With a single address, Slurm cannot resolve localhost.
ip address add 127.0.0.2/8 dev lo
cat >/etc/slurm/slurm.conf <<CONF
ClusterName=scratch
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$scratch/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$scratch/state
SlurmctldPidFile=$scratch/controller.pid
SlurmdSpoolDir=$scratch/spool
SlurmdPidFile=$scratch/node.pid
JobCompType=jobcomp/filetxt
JobCompLoc=$scratch/jobs.log
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
NodeName=localhost NodeAddr=127.0.0.1 CPUs=$(nproc --all) RealMemory=$(awk '/MemTotal/ {print int($2 / 1100)}' /proc/meminfo)
PartitionName=all Nodes=ALL Default=YES
CONF

(umask 377 && head -c 1024 /dev/urandom >"$scratch/munge.key")
trap 'kill $(jobs -p) 2>/dev/null; wait' EXIT
munged --foreground --force --key-file "$scratch/munge.key" --socket "$scratch/munge.socket" \
    --pid-file "$scratch/munge.pid" --seed-file "$scratch/munge.seed" &>"$scratch/munge.log" &
sleep 2
slurmctld -D &>"$scratch/controller.log" &
slurmd -D &>"$scratch/node.log" &
timeout 60 sh -c 'until sinfo --noheader --states idle 2>/dev/null | grep -q localhost; do sleep 1; done'

started() { find "$1/logs/normalize" -type f 2>/dev/null | wc -l; }

cancel_a_job_midway() {
    until [ $((2 * $(started "$out/cluster"))) -ge "$(started "$out/local")" ] &&
        job=$(squeue --noheader --states running --sort=-i --format %i | grep -m 1 .); do
        sleep 0.5
    done
    scancel "$job"
}

scnormbench run --out "$out/local" "$@" >/dev/null
cancel_a_job_midway &
scnormbench run --out "$out/cluster" --profile "$profile" --cores "$(nproc --all)" "$@" >/dev/null

echo "Submissions, by how they ended:"
grep -o 'JobState=[A-Z_]*' "$scratch/jobs.log" | cut -d = -f 2 | sort | uniq -c
grep -q JobState=CANCELLED "$scratch/jobs.log" || { echo "No job was cancelled." && exit 1; }
cmp "$out"/{local,cluster}/scores.tsv
echo "The scores are identical. Results: $out. Slurm's logs: $scratch"
