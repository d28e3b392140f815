<!-- To submit a job, Pig 0.18 needs a relocated RoaringBitmap that its published jar lacks. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>drover.tests</groupId><artifactId>pig-roaring</artifactId><version>1</version>
  <dependencies>
    <dependency><groupId>org.roaringbitmap</groupId><artifactId>RoaringBitmap</artifactId><version>0.7.14</version></dependency>
  </dependencies>
  <build><plugins><plugin>
    <artifactId>maven-shade-plugin</artifactId><version>3.5.1</version>
    <configuration>
      <createDependencyReducedPom>false</createDependencyReducedPom>
      <relocations>
        <relocation><pattern>org.roaringbitmap</pattern><shadedPattern>org.apache.pig.org.roaringbitmap</shadedPattern></relocation>
      </relocations>
    </configuration>
  </plugin></plugins></build>
</project>
