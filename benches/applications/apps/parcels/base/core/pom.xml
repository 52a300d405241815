<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>com.example</groupId><artifactId>parcels</artifactId><version>1.0</version></parent>
  <artifactId>core</artifactId>
</project>
