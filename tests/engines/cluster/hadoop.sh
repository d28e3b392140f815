#!/usr/bin/env bash
# As much of Hadoop's own launcher as the gateway and the tests use. Maven has no distribution of Hadoop.
set -euo pipefail
path="$HADOOP_CONF_DIR:$CLUSTER_HADOOP/*${HADOOP_CLASSPATH:+:$HADOOP_CLASSPATH}"
case $1 in
  classpath) exec echo "$path" ;;
  fs) main=org.apache.hadoop.fs.FsShell ;;
  jar) main=org.apache.hadoop.util.RunJar ;;
  *) main=$1 ;;
esac
read -ra options <<<"-Xmx512m $CLUSTER_JVM ${HADOOP_CLIENT_OPTS:-}"
CLASSPATH=$path exec "$JAVA_HOME/bin/java" "${options[@]}" "$main" "${@:2}"
