#!/usr/bin/env bash
# usage: run.sh CACHE VERSION COMMAND...
# Runs the command beside a HiveServer2 in each mode of *.servers, with LDAP, Kerberos and ZooKeeper.
# VERSION is 4.0.1, with CACHE shared with ../cluster, or one that ../older has fetched into CACHE.
# DROVER_SECURE names the folder of the keys, which are made for this run alone.
# Hive's HTTP port listens on every interface, so all of it gets a network that has only loopback.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
sandbox=$here/../../../gateway/sandbox
isolate=(unshare --map-root-user --net --pid --fork --kill-child --mount-proc)
PATH=$PATH:/usr/sbin

# shellcheck source=tests/engines/jars.sh
. "$here/../jars.sh"

# certify NAME HOST PURPOSE
certify() {
  openssl req -x509 "${new_key[@]}" -subj "/CN=$2" -keyout "$1.key" -out "$1.pem" -CA ca.pem -CAkey ca.key \
    -addext "subjectAltName=DNS:$2" -addext basicConstraints=CA:FALSE -addext "extendedKeyUsage=$3"
  openssl pkcs12 -export -in "$1.pem" -inkey "$1.key" -out "$1.p12" -passout pass:throwaway
}

store() { "${JAVA_HOME:+$JAVA_HOME/bin/}keytool" -J-XX:TieredStopAtLevel=1 "$@" -storepass throwaway -noprompt; }

make_keys() {
  local new_key=(-newkey rsa:2048 -nodes -days 2)
  openssl req -x509 "${new_key[@]}" -subj /CN=throwaway -keyout ca.key -out ca.pem
  certify server localhost serverAuth
  certify client alice clientAuth
  store -importcert -file ca.pem -keystore trust.p12 -storetype PKCS12
  store -importcert -file ca.pem -keystore trust.jks -storetype JKS
  store -importkeystore -srckeystore client.p12 -srcstorepass throwaway -destkeystore client.jks -storetype JKS
  store -genkeypair -keyalg RSA -dname CN=localhost -keystore self-signed.jks -storetype JKS -keypass throwaway
}

# The tickets of `brief` last 20 seconds.
make_realm() {
  local entry
  sed "s|@WORK|$work|" "$here/krb5.conf" >krb5.conf
  kdb5_util create -s -P throwaway
  for entry in hive/localhost:hive HTTP/localhost:hive other/localhost:other alice:alice bob:bob brief:brief; do
    kadmin.local addprinc -randkey -maxrenewlife 1d "${entry%:*}"
    kadmin.local ktadd -k "${entry#*:}.keytab" "${entry%:*}"
  done
  kadmin.local modprinc -maxlife 20s brief
}

# serve NAME SETTING...
serve() {
  local folder=$work/$1 name
  # Hive 2.3 refuses one of two sessions that both make the folder for resources.
  mkdir -p "$folder"/{conf,resources} && mkdir -m 777 "$folder/scratch" && cd "$folder"
  for name in core hive tez; do
    echo '<configuration>' >"conf/$name-site.xml"
    { sed "/=drover[.]/d; s/@PORT/0/; s#@FOLDER\|@WORK#$folder#" "$base" && sed "s|@WORK|$work|" "$here/hive.properties" && printf '%s\n' "${@:2}"; } |
      sed -E '/^(#|$)/d; s|^([^=]*)=(.*)$|<property><name>\1</name><value>\2</value></property>|' >>"conf/$name-site.xml"
    echo '</configuration>' >>"conf/$name-site.xml"
  done
  sed "/^#/d; s|@WORK|$work|" "$here/$1.servers" >servers
  [[ $DROVER_SECURE_VERSION == 4.* ]] || sed -i 's/=test-kerberos/=unregistered/' servers
  printf '%s\n' rootLogger.level=warn rootLogger.appenderRef.out.ref=out appender.out.{type=Console,name=out} \
    >conf/log4j2.properties
  "${java[@]}" -Xmx2g -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dfile.encoding=UTF-8 -Djava.net.preferIPv4Stack=true \
    "-Djava.security.krb5.conf=$KRB5_CONFIG" -cp "conf:$work:$class_path" Servers servers
}

# start NAME COMMAND...
start() { { "${@:2}" || true; } >"$work/$1.log" 2>&1 && echo "$1" >"$work/stopped" & }

inside() {
  if [[ $(ip -oneline address | grep -cv '^[0-9]*: lo ') != 0 ]]; then
    echo 'error: this network has more than loopback' >&2
    exit 1
  fi
  ip link set lo up
  work=$1 base=$sandbox/hive.properties
  read -ra java <<<"${JAVA_HOME:+$JAVA_HOME/bin/}java $(java_opens)"
  [[ $DROVER_SECURE_VERSION == 4.* ]] || base=$here/../older/hive.properties java=("$JAVA8_HOME/bin/java")
  class_path=$(printf '%s:' "$SECURE_HIVE"/{hive-exec,log4j-1.2-api,log4j-slf4j-impl}-*.jar)"$SECURE_HIVE/*"
  export DROVER_SECURE=$work KRB5_CONFIG=$work/krb5.conf KRB5_KDC_PROFILE=$work/krb5.conf LANG=C.UTF-8
  export KRB5CCNAME=FILE:$work/no.tickets KRB5_CLIENT_KTNAME=FILE:$work/no.keytab
  (cd "$work" && make_keys && make_realm) >"$work/keys.log" 2>&1 || { cat "$work/keys.log" >&2 && exit 1; }
  "${JAVA_HOME:+$JAVA_HOME/bin/}javac" -J-XX:TieredStopAtLevel=1 --release 8 -proc:none -d "$work" \
    -cp "$class_path:$SECURE_LDAP/*" "$here"/*.java
  start kdc krb5kdc -n
  start ldap "${java[@]}" -XX:TieredStopAtLevel=1 -cp "$work:$SECURE_LDAP/*" "-Djavax.net.ssl.keyStore=$work/server.p12" \
    -Djavax.net.ssl.keyStorePassword=throwaway Ldap 1389 1636 alice:alice-secret bob:bob-secret
  start simple serve simple
  start kerberos serve kerberos hadoop.security.authentication=kerberos
  until [[ -e $work/simple/ready && -e $work/kerberos/ready && -s $work/ldap.log ]]; do
    if [[ -s $work/stopped ]] || ((SECONDS > 600)); then
      tail -n 30 "$work"/*.log >&2
      echo 'error: the servers did not start' >&2
      exit 1
    fi
    sleep 0.2
  done
  echo "Hive $DROVER_SECURE_VERSION is ready in each mode after $SECONDS s" >&2
  "${@:2}"
}

outside() {
  if ! command -v ip >/dev/null || ! "${isolate[@]}" true; then
    echo 'error: this needs Linux with user namespaces, unshare (util-linux) and ip (iproute2)' >&2
    exit 1
  fi
  cache=$(mkdir -p "$1" && cd "$1" && pwd)
  SECURE_HIVE=$cache/hive-$2
  [[ $2 != 4.* ]] || SECURE_HIVE=$(fetch hive "$sandbox/hive.pom.xml" dependency:copy-dependencies)
  SECURE_LDAP=$(fetch ldap "$here/ldap.pom.xml" dependency:copy-dependencies)
  export SECURE_HIVE SECURE_LDAP DROVER_SECURE_VERSION=$2
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  "${isolate[@]}" "$0" --inside "$work" "${@:3}"
}

if [[ $1 == --inside ]]; then inside "${@:2}"; else outside "$@"; fi
