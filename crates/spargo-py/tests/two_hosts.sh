#!/usr/bin/env bash
# two_hosts.sh MPIEXEC COMMAND...
#
# Runs a job of MPICH with one rank on each of two hosts, and then prints the bytes that came over their link.
# The hosts are network namespaces of this script's own, which reach nothing but each other.
set -euo pipefail

if [[ -n ${SECOND_HOST:-} ]]; then # MPICH calls this in the place of ssh, with a host and a command.
    exec nsenter --target "$SECOND_HOST" --net --uts bash -c "${*:2}"
elif [[ -z ${IS_FIRST_HOST:-} ]]; then
    IS_FIRST_HOST=1 exec unshare --map-root-user --net --uts "$0" "$@"
fi

coproc unshare --net --uts bash -c 'hostname 192.0.2.2; echo; exec cat' # It ends when this script does.
read -r -u "${COPROC[0]}"
second=$COPROC_PID

hostname 192.0.2.1
ip link add wire type veth peer name wire netns "$second"
start='ip link set lo up; ip address add "$(hostname)/24" dev wire; ip link set wire up'
bash -ec "$start"
nsenter --target "$second" --net --uts bash -ec "$start"

# UCX would look for links in /sys, which still shows those outside.
SECOND_HOST=$second HYDRA_IFACE=wire MPIR_CVAR_CH4_NETMOD=ofi FI_PROVIDER=tcp \
    "$1" -launcher rsh -launcher-exec "$0" -hosts 192.0.2.1,192.0.2.2 -n 2 "${@:2}"
awk '$1 == "wire:" { print $2 }' /proc/net/dev
