#!/usr/bin/env bash
# usage: run.sh CACHE COMMAND...
# Runs the command, as the user alice, beside one node of HDFS and YARN and a HiveServer2 on Tez that runs as hive.
# DROVER_CLUSTER names this folder, which has the launchers. DROVER_CLUSTER_SETTINGS may add lines of KEY=VALUE.
# With DROVER_CLUSTER_KERBEROS set, the cluster has Kerberos and no Hive, and the command has alice's tickets.
# The daemons listen on every interface and run anyone's code, so all of it gets a network that has only loopback.
# It also gets its own process table, so that no container outlives the command.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
sandbox=$here/../../../gateway/sandbox
isolate=(unshare --map-root-user --net --pid --fork --kill-child --mount-proc)

# shellcheck source=tests/engines/jars.sh
. "$here/../jars.sh"

# Turns lines of KEY=VALUE into a site file.
site() {
  echo '<configuration>'
  { cat "$@" && echo "${DROVER_CLUSTER_SETTINGS:-}"; } |
    sed -E "/^(#|$)/d; s|@WORK|$work|g; s|@HADOOP|$CLUSTER_HADOOP|g; s|@HIVE|$CLUSTER_HIVE|g; s|@JVM|$CLUSTER_JVM|g" |
    sed -E 's|^([^=]*)=(.*)$|<property><name>\1</name><value>\2</value></property>|'
  echo '</configuration>'
}

configure() {
  # The jar of HDFS has no web pages, yet its daemons insist on their folders.
  mkdir -p "$work"/{conf/webapps/{hdfs,datanode,static},logs,hive/conf}
  cp "$here/log4j.properties" "$work/conf"
  for name in core hdfs yarn mapred; do site "$here/hadoop.properties" "$@" >"$work/conf/$name-site.xml"; done
  for name in hive tez; do site "$here"/{hadoop,hive}.properties >"$work/hive/conf/$name-site.xml"; done
}

hadoop() { HADOOP_CLIENT_OPTS=-Dhadoop.log.dir=$work/logs "$here/hadoop.sh" "$@"; }

hive() {
  local options first
  read -ra options <<<"$CLUSTER_JVM"
  first=$(printf '%s:' "$CLUSTER_HIVE"/{hive-exec,log4j-1.2-api}-*.jar)
  cd "$work/hive"
  "$JAVA_HOME/bin/java" -Xmx2g "${options[@]}" -DHADOOP_USER_NAME=hive "-Dhive.log.dir=$work/logs" \
    -cp "conf:$HADOOP_CONF_DIR:$first$CLUSTER_HIVE/*" org.apache.hive.service.server.HiveServer2
}

start_kerberos() {
  local entry
  export KRB5_CONFIG=$work/krb5.conf KRB5_KDC_PROFILE=$work/krb5.conf KRB5CCNAME=FILE:$work/tickets PATH=$PATH:/usr/sbin
  CLUSTER_JVM+=" -Djava.security.krb5.conf=$KRB5_CONFIG"
  configure "$here/kerberos.properties"
  sed "s|@WORK|$work|" "$here/../secure/krb5.conf" >"$KRB5_CONFIG"
  {
    kdb5_util create -s -P throwaway
    for entry in hadoop/localhost:hadoop HTTP/localhost:hadoop alice:alice; do
      kadmin.local addprinc -randkey "${entry%:*}"
      kadmin.local ktadd -k "$work/${entry#*:}.keytab" "${entry%:*}"
    done
  } >"$work/logs/realm.log" 2>&1
  start kdc krb5kdc -n
  await kinit -k -t "$work/hadoop.keytab" hadoop/localhost
}

# start NAME COMMAND...
start() { { "${@:2}" || true; } >"$work/logs/$1.log" 2>&1 && echo "$1" >"$work/stopped" & }

await() {
  until "$@" >/dev/null 2>&1; do
    if [[ -s $work/stopped ]] || ((SECONDS > 600)); then
      tail -n 20 "$work"/logs/*.log >&2
      echo "error: the cluster did not start: $(cat "$work/stopped" 2>/dev/null || echo "no success of $*")" >&2
      exit 1
    fi
    sleep 0.5
  done
}

listens() { : <>"/dev/tcp/127.0.0.1/$1"; }
logged() { grep -q "$2" "$work/logs/$1.log"; }

inside() {
  if [[ $(ip -oneline address | grep -cv '^[0-9]*: lo ') != 0 ]]; then
    echo 'error: this network has more than loopback' >&2
    exit 1
  fi
  ip link set lo up
  work=$1
  export HADOOP_CONF_DIR=$work/conf DROVER_CLUSTER=$here LANG=C.UTF-8
  unset HADOOP_USER_NAME HADOOP_CLASSPATH HADOOP_HOME HIVE_HOME HIVE_CONF_DIR
  local kerberos=${DROVER_CLUSTER_KERBEROS:-}
  if [[ $kerberos ]]; then start_kerberos; else configure; fi
  start yarn hadoop org.apache.hadoop.yarn.server.resourcemanager.ResourceManager
  await hadoop org.apache.hadoop.hdfs.server.namenode.NameNode -format -force
  start namenode hadoop org.apache.hadoop.hdfs.server.namenode.NameNode
  start datanode hadoop org.apache.hadoop.hdfs.server.datanode.DataNode
  await logged namenode 'BLOCK\* processReport'
  await hadoop fs -Dfs.permissions.umask-mode=000 -mkdir -p /tmp /user/{alice,hive,history}
  [[ $kerberos ]] || start hiveserver hive
  start node hadoop org.apache.hadoop.yarn.server.nodemanager.NodeManager
  start history hadoop org.apache.hadoop.mapreduce.v2.hs.JobHistoryServer
  await logged node 'Registered with ResourceManager'
  await listens 10020
  if [[ $kerberos ]]; then kinit -k -t "$work/alice.keytab" alice; else await listens 10000; fi
  echo "The cluster is ready after $SECONDS s" >&2
  HADOOP_USER_NAME=alice "${@:2}"
}

outside() {
  if ! command -v ip >/dev/null || ! "${isolate[@]}" true; then
    echo 'error: the test cluster needs Linux with user namespaces, unshare (util-linux) and ip (iproute2).' >&2
    echo 'Without them, run the other suites: ./x test rust api browser' >&2
    exit 1
  fi
  cache=$(mkdir -p "$1" && cd "$1" && pwd)
  CLUSTER_HADOOP=$(fetch hadoop "$here/hadoop.pom.xml" dependency:copy-dependencies)
  CLUSTER_HIVE=$(fetch hive "$sandbox/hive.pom.xml" dependency:copy-dependencies)
  CLUSTER_PIG=$(fetch pig "$sandbox/pig.pom.xml" dependency:copy-dependencies)
  CLUSTER_ROARING=$(fetch roaring "$here/roaring.pom.xml" jar:jar shade:shade)
  JAVA_HOME=$("${JAVA_HOME:+$JAVA_HOME/bin/}java" -XshowSettings:properties -version 2>&1 |
    sed -n 's/^ *java.home = //p')
  # Most of the time goes into starting JVMs. Pig chooses this collector for its tasks, and a JVM takes only one.
  CLUSTER_JVM='-XX:TieredStopAtLevel=1 -XX:+UseParallelGC -XX:-UsePerfData'
  CLUSTER_JVM+=' -Dfile.encoding=UTF-8 -Djava.net.preferIPv4Stack=true'
  CLUSTER_JVM+=$(java_opens)
  export JAVA_HOME CLUSTER_HADOOP CLUSTER_HIVE CLUSTER_PIG CLUSTER_ROARING CLUSTER_JVM
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  "${isolate[@]}" "$0" --inside "$work" "${@:2}"
}

if [[ $1 == --inside ]]; then inside "${@:2}"; else outside "$@"; fi
