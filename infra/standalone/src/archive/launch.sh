# shellcheck shell=bash disable=SC2086,SC2154 # TENDRIL_JAVA_OPTS is a list of words.
# Starts the JVM for a command. The checkout's script and the archive's both source this, and define
# `locate MODULE ARGUMENT...`, which sets:
#   libraries  the class path of the module's libraries
#   own        the class path of Tendril's own jars
#   own_folder the folder of those, for the hub

java=${JAVA_HOME:+$JAVA_HOME/bin/}java

fail() {
  echo "tendril: $*" >&2
  exit 1
}

check_java() {
  java_version=$("$java" -version 2>&1) ||
    fail "found no Java at '$java'; install Java 17 or newer, or set JAVA_HOME"
  [[ $java_version =~ version\ \"(1\.)?([0-9]+) ]] || fail "cannot tell the version of '$java'"
  java_major=${BASH_REMATCH[2]}
  ((java_major >= 17)) ||
    fail "Java $java_major is too old; install 17 or newer, or set JAVA_HOME"
}

run_java() {
  export CLASSPATH
  exec "$java" ${HOME:+"-Duser.home=$HOME"} "$@"
}

run_hub() {
  locate infra/standalone "$@"
  local options=(-XX:+UseSerialGC -XX:MaxRAMPercentage=50 -XX:+ExitOnOutOfMemoryError)
  # These sizes might not fit in a heap that the user has chosen.
  [[ ${TENDRIL_JAVA_OPTS:-}${JAVA_TOOL_OPTIONS:-} == *-Xmx* ]] || options+=(-Xms480m -Xmn224m)
  # No full collection for the classes of a start or the batches under way, and a small reserve.
  options+=(-XX:MetaspaceSize=256m -XX:MinHeapFreeRatio=20)
  options+=(-XX:SurvivorRatio=3 -XX:TargetSurvivorRatio=90)
  # Seven services have much warm code. With less inlining it is compiled in half the time.
  options+=(-XX:MaxInlineLevel=6 -XX:FreqInlineSize=100 -XX:InlineSmallCode=800)
  ! grep -qsF '[madvise]' /sys/kernel/mm/transparent_hugepage/enabled ||
    options+=(-XX:+UseTransparentHugePages)
  # glibc keeps the memory that the compiler and DuckDB free, unless Java asks it to give that back.
  local trim=-XX:TrimNativeHeapInterval=10000
  if getconf GNU_LIBC_VERSION &>/dev/null && "$java" $trim -version &>/dev/null; then
    options+=("$trim")
  fi
  ((java_major < 23)) || options+=(--sun-misc-unsafe-memory-access=allow) # Netty's, or it warns.
  # The libraries' classes load from an archive, which the first whole start makes.
  local cache=${XDG_CACHE_HOME:-~/.cache}/tendril archive
  archive=$cache/classes-$(cksum <<<"$java_version$libraries" | cut -d' ' -f1)
  if [[ -f $archive.jsa ]]; then
    touch -c "$archive.jsa"
    options+=("-XX:SharedArchiveFile=$archive.jsa" -Xlog:disable)
  elif [[ $1 == up && ! " $* " =~ \ (--split|--without|--help|-h) ]] &&
    mkdir -p "$cache" 2>/dev/null && [[ -w $cache ]]; then
    options+=("-XX:DumpLoadedClassList=$archive.$$" "-Dtendril.archive=$archive")
  fi

  export MALLOC_ARENA_MAX=2
  CLASSPATH=$libraries:$own
  run_java "-Dtendril.jars=$own_folder" --enable-native-access=ALL-UNNAMED "${options[@]}" \
    ${TENDRIL_JAVA_OPTS:-} dev.tendril.standalone.HubLauncher "$@"
}

run_agent() {
  locate sensor-agent
  export MALLOC_ARENA_MAX=2
  CLASSPATH=$own${libraries:+:$libraries}
  run_java -XX:+UseSerialGC -Xms16m -XX:NewRatio=5 -XX:+ExitOnOutOfMemoryError \
    --enable-native-access=ALL-UNNAMED ${TENDRIL_JAVA_OPTS:-} dev.tendril.agent.AgentCommand "$@"
}

run_bench() {
  locate infra/bench
  CLASSPATH=$own:$libraries
  run_java -XX:+UseSerialGC -Xms1g -Xmx1g -Xmn128m dev.tendril.bench.BenchmarkCommand "$@"
}

run_client() {
  local terminal=false
  [[ ! -t 1 ]] || terminal=true
  locate infra/cli
  CLASSPATH=$own:$libraries
  run_java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Dtendril.terminal=$terminal \
    dev.tendril.cli.TendrilCli "$@"
}

launch() {
  # Java reads arguments and file names in the locale's encoding, which a cron job, say, lacks.
  # A locale that is named but not installed gives ASCII too.
  case $(locale charmap 2>/dev/null) in '' | ANSI_X3.4-1968 | US-ASCII) export LC_ALL=C.UTF-8 ;; esac
  [[ ${XDG_CACHE_HOME:-} == /* ]] || unset XDG_CACHE_HOME
  check_java
  case ${1:-} in
  up | service | backup | restore) run_hub "$@" ;;
  agent) run_agent "${@:2}" ;;
  bench) run_bench "${@:2}" ;;
  *) run_client "$@" ;;
  esac
}
