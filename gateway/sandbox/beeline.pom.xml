<!-- Beeline 3.1.3, which runs on the JDBC driver among the jars of hive.pom.xml. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>drover.sandbox</groupId><artifactId>beeline</artifactId><version>1</version><packaging>pom</packaging>
  <dependencies>
    <dependency><groupId>org.apache.hive</groupId><artifactId>hive-beeline</artifactId><version>3.1.3</version>
      <exclusions>
        <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency><groupId>jline</groupId><artifactId>jline</artifactId><version>2.12</version></dependency>
    <dependency><groupId>net.sf.supercsv</groupId><artifactId>super-csv</artifactId><version>2.2.0</version></dependency>
  </dependencies>
</project>
