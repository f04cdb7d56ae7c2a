#!/usr/bin/env bash
# Builds the kernel for `metacog run --confinement vm`, and prints its path. It is kept in the user's cache folder
# under a hash of the configuration, so a second call only prints. With --path nothing is built.
#
# Needs: apt-get install linux-source make gcc flex bison bc libelf-dev xz-utils
set -euo pipefail

settings=$(grep '^CONFIG_' "$(dirname "$0")/kernel.config")
kernel=${XDG_CACHE_HOME:-$HOME/.cache}/metacog/kernel-$(sha256sum <<<"$settings" | cut -c 1-12)
if [ -f "$kernel" ] || [ "${1:-}" = --path ]; then
  echo "$kernel"
  exit
fi

source=$(printf '%s\n' /usr/src/linux-source-*.tar.xz | sort -V | tail -n 1)
if [ ! -f "$source" ]; then
  echo "error: there is no kernel source in /usr/src. $(grep -m 1 -o 'Needs: .*' "$0")" >&2
  exit 2
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
echo "Building $kernel from $source. This takes some minutes." >&2
tar -x -I 'xz -T0' -f "$source" --strip-components=1
make -s tinyconfig >/dev/null
echo "$settings" >wanted.config
scripts/kconfig/merge_config.sh -m .config wanted.config >/dev/null
make -s olddefconfig >&2

# Kconfig drops a setting in silence when something that it depends on is off.
for setting in $settings; do
  case $setting in
    *=n) ! grep -q "^${setting%n}" .config ;;
    *) grep -qxF "$setting" .config ;;
  esac || { echo "error: $setting did not take effect in $source" >&2; exit 1; }
done

KBUILD_BUILD_USER=metacog KBUILD_BUILD_HOST=room make -s -j "$(nproc)" vmlinux >&2
mkdir -p "$(dirname "$kernel")"
strip -o "$kernel.$$" vmlinux
mv "$kernel.$$" "$kernel"
echo "$kernel"
