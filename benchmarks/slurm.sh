#!/usr/bin/env bash
# Runs the workflow on a throw-away Slurm with one node, cancels a job midway, and compares the
# scores with a local run's. Arguments go to `scnormbench run`.
#
#     benchmarks/slurm.sh slurm --methods normalisr,log1p_cp10k --suites null_de,depth
#
# Needs root, Debian's slurm-wlm and iproute2, and the `cluster` extra. The daemons live in
# namespaces of their own, where only loopback exists.
set -euo pipefail

if [ -z "${INSIDE_NAMESPACES:-}" ]; then
    INSIDE_NAMESPACES=1 exec unshare --net --uts --mount "$0" "$@"
fi
profile=$1
shift
scratch=$(mktemp -d)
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
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
NodeName=localhost NodeAddr=127.0.0.1 CPUs=$(nproc) RealMemory=16000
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

cancel_one_method() {
    until [ -n "$(find "$scratch/cluster/logs/normalize" -type f 2>/dev/null)" ]; do sleep 0.5; done
    job=$(squeue --noheader --states running --format %i | head -n 1)
    scancel "$job"
    echo "$job" >"$scratch/cancelled"
}

scnormbench run "$@" --out "$scratch/local" >/dev/null
cancel_one_method &
on_cluster=(scnormbench run "$@" --profile "$profile" --out "$scratch/cluster")
"${on_cluster[@]}" >/dev/null || "${on_cluster[@]}" >/dev/null
cmp "$scratch"/{local,cluster}/scores.tsv
echo "The scores are identical, with Slurm job $(cat "$scratch/cancelled") cancelled. Logs: $scratch"
