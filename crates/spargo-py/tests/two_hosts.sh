#!/usr/bin/env bash
# two_hosts.sh MPIEXEC COMMAND...
#
# Runs a job of MPICH with one rank on each of two hosts, and then prints the bytes that came over their link.
# The hosts are network namespaces of this script's own, which reach nothing but each other.
set -euo pipefail

if [[ -n ${SECOND_HOST:-} ]]; then # MPICH calls this in the place of ssh, with a host and a command.
    exec nsenter --target "$SECOND_HOST" --net --uts --mount --wd="$PWD" bash -c "${*:2}"
elif [[ -z ${IS_FIRST_HOST:-} ]]; then
    IS_FIRST_HOST=1 exec unshare --map-root-user --net --uts --mount "$0" "$@"
fi

coproc unshare --net --uts --mount bash -c 'hostname 192.0.2.2; echo; exec cat' # It ends when this script does.
read -r -u "${COPROC[0]}"
second=$COPROC_PID

hostname 192.0.2.1
ip link add wire type veth peer name wire netns "$second"
# MPI looks for links in /sys, which shows those outside until it is mounted again.
start='mount -t sysfs none /sys; ip link set lo up; ip address add "$(hostname)/24" dev wire; ip link set wire up'
bash -ec "$start"
nsenter --target "$second" --net --uts --mount bash -ec "$start"
wait_for_link='until [[ $(</sys/class/net/wire/operstate) == up ]]; do sleep 0.1; done'
bash -c "$wait_for_link"
nsenter --target "$second" --mount bash -c "$wait_for_link"

SECOND_HOST=$second HYDRA_IFACE=wire UCX_TLS=self,tcp UCX_NET_DEVICES=wire \
    "$1" -launcher rsh -launcher-exec "$0" -hosts 192.0.2.1,192.0.2.2 -n 2 "${@:2}"
awk '$1 == "wire:" { print $2 }' /proc/net/dev
