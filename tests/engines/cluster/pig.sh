#!/usr/bin/env bash
# Stands in for Pig's own launcher.
HADOOP_CLASSPATH="$CLUSTER_PIG/*:$CLUSTER_ROARING/*" exec "$(dirname "$0")/hadoop.sh" org.apache.pig.Main "$@"
