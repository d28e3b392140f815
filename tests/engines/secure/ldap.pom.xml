<!-- A directory server in memory. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>drover.tests</groupId><artifactId>ldap</artifactId><version>1</version><packaging>pom</packaging>
  <dependencies>
    <dependency><groupId>com.unboundid</groupId><artifactId>unboundid-ldapsdk</artifactId><version>7.0.1</version></dependency>
  </dependencies>
</project>
