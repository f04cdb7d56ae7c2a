#!/usr/bin/env -S setpriv --no-new-privs /bin/sh
# The guest's first process. It runs one command inside the guest's own bubblewrap, where the command can reach
# neither this process nor these files. Then it ends, which the kernel takes as a panic, and QEMU exits.
# Unless root runs metacog, the guest sees the host's root as nobody, and a set-user-id `mount` would become nobody.
set -e
PATH=/usr/sbin:/usr/bin:/sbin:/bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t cgroup2 cgroup2 /sys/fs/cgroup
# Not cached, unlike the root: the host changes a room between calls, and reads the command's output as it comes.
mount -t 9p -o trans=virtio,version=9p2000.L,msize=262144,cache=mmap live /metacog/live
cd /metacog/live/control

# Sets $mode, $memory_mb, $processes and "$@". It may hold the values of variables, so it does not stay.
. ./command.sh
: >command.sh

if [ "$mode" = probe ]; then
  mount -t securityfs securityfs /sys/kernel/security
  grep -H '' /proc/sys/kernel/osrelease /proc/sys/kernel/seccomp/actions_avail /sys/kernel/security/lsm \
    /sys/class/net/*/type /sys/devices/system/clocksource/*/available_clocksource >facts || true
fi

echo '+memory +pids' >/sys/fs/cgroup/cgroup.subtree_control
group=/sys/fs/cgroup/room
mkdir $group
echo "${memory_mb}M" >$group/memory.max
echo 1 >$group/memory.oom.group
echo "$processes" >$group/pids.max
confined() (
  echo 0 >$group/cgroup.procs
  exec "$@"
)

code=0
if [ "$mode" = job ]; then
  # Pipes, as on the host, so that the command cannot rewrite its output and can open /dev/stderr.
  mkfifo /dev/out /dev/err
  cat /dev/out >stdout &
  copiers=$!
  cat /dev/err >stderr &
  copiers="$copiers $!"
  # At its limit the kernel only refuses further processes. Bubblewrap's watcher ends the command, and so does this.
  while sleep 1; do
    read -r _ refused <$group/pids.events
    [ "$refused" = 0 ] || echo 1 >$group/cgroup.kill
  done &
  cat stdin | confined "$@" >/dev/out 2>/dev/err || code=$?
  wait $copiers
else
  until [ -e /dev/vport*p1 ]; do sleep 0.1; done
  confined "$@" <>"$(echo /dev/vport*p1)" >&0 2>stderr || code=$?
fi
cat $group/memory.events $group/pids.events >events
echo $code >status
