#!/usr/bin/env bash
# Runs the demo on a real one-node SLURM, and checks that it gives the table of a local run.
#
#     scripts/check_slurm.sh [FOLDER]
#
# FOLDER is one in which the demo has already run on a CPU; without it the demo runs locally first. It needs root and
# Debian's slurm-wlm and munge. The cluster listens on loopback alone, lives in a temporary folder, and ends with the script.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
PATH=$repository/.venv/bin:$PATH:/usr/sbin
for program in mimicap munged slurmctld slurmd; do
    command -v $program >/dev/null || { echo "error: $program is missing. Run \`make install\`, and install slurm-wlm and munge." >&2; exit 1; }
done
home=$(mktemp -d)
local_run=$(realpath "${1:-$home/local}")
daemons=()
stop() {
    scancel --me 2>/dev/null || true
    kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf "$home"
}
export SLURM_CONF=$home/slurm.conf
trap stop EXIT
chmod 755 "$home"
mkdir -p "$home"/{bin,state,spool,cluster} "$local_run"
pip install --quiet --target "$home/plugin" --constraint "$repository/constraints.txt" snakemake-executor-plugin-slurm

cat >"$SLURM_CONF" <<CONF
ClusterName=mimicap
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$home/munge.socket
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=sched_interval=1,batch_sched_delay=0
MinJobAge=86400
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=$(nproc) RealMemory=64000
PartitionName=main Nodes=node Default=YES State=UP
CONF
(umask 077 && head -c 1024 /dev/urandom >"$home/munge.key")
munged --foreground --force --key-file "$home/munge.key" --socket "$home/munge.socket" \
    --pid-file "$home/munge.pid" --seed-file "$home/munge.seed" >"$home/daemons.log" 2>&1 &
daemons+=($!)
sleep 1
slurmctld -D >>"$home/daemons.log" 2>&1 &
daemons+=($!)
slurmd -D -N node >>"$home/daemons.log" 2>&1 &
daemons+=($!)
for _ in {1..60}; do
    [[ $(sinfo --noheader --format %T 2>/dev/null) == idle ]] && ready=1 && break
    sleep 1
done
[[ -v ready ]] || { cat "$home/daemons.log"; echo "error: SLURM did not start." >&2; exit 1; }

demo=(results/tables/demo.csv --config device=cpu --quiet rules host)
(cd "$local_run" && mimicap run "${demo[@]}")
export PYTHONPATH=${PYTHONPATH:+$PYTHONPATH:}$home/plugin
# The plugin drops SLURM's variables before it calls srun, which would then look for the machine's own slurm.conf.
printf '#!/bin/sh\nSLURM_CONF=%s exec %s "$@"\n' "$SLURM_CONF" "$(command -v srun)" >"$home/bin/srun"
chmod +x "$home/bin/srun"
PATH=$home/bin:$PATH
# Without an accounting database there is no sacct, and no account to name.
(cd "$home/cluster" && mimicap run --slurm "${demo[@]}" --slurm-status-command squeue --slurm-no-account \
    --slurm-init-seconds-before-status-checks 5 --seconds-between-status-checks 5) ||
    { find "$home/cluster/.snakemake/slurm_logs" -name '*.log' -exec tail -n 30 {} +; exit 1; }
jobs=$(squeue --noheader --states COMPLETED | wc -l)
((jobs > 0)) || { echo "error: no job ran on SLURM." >&2; exit 1; }
diff "$local_run/results/tables/demo.csv" "$home/cluster/results/tables/demo.csv"
echo "$jobs jobs ran on SLURM, and the table is the local run's, byte for byte."
