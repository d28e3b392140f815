# shellcheck shell=bash disable=SC2154
# For the scripts that start servers. They set `cache`.

# fetch NAME POM GOAL...
# Prints the folder of the jars that Maven's goals make, once for each text of the POM.
fetch() {
  local jars
  jars=$cache/$1-$(cksum <"$2" | cut -d ' ' -f 1)
  if [[ ! -d $jars ]]; then
    echo "Fetching $1 into $jars" >&2
    rm -rf "$jars.part" && mkdir -p "$jars.part" && cp "$2" "$jars.part/pom.xml"
    mvn --batch-mode --quiet --file "$jars.part/pom.xml" -DincludeScope=runtime -DoutputDirectory=target \
      "${@:3}" >&2 || exit
    # Second copies of classes that other jars hold, and a second logging back end.
    [[ $1 != hive ]] || rm -f "$jars.part"/target/{hadoop-client-api-,slf4j-reload4j-,asm-3,jline-3.9}*.jar
    [[ $1 != pig ]] || rm -f "$jars.part"/target/{hadoop-,slf4j-}*.jar
    mv "$jars.part/target" "$jars" && rm -r "$jars.part"
  fi
  echo "$jars"
}

# What Hive and Hadoop need on JDK 17.
java_opens() {
  printf ' --add-opens=java.base/%s=ALL-UNNAMED' sun.nio.ch \
    java.{io,lang,lang.reflect,net,nio,text,time,util,util.concurrent,util.concurrent.atomic,util.regex}
}
