<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>com.example.clinic</groupId>
    <artifactId>clinic</artifactId>
    <version>1.4.0-SNAPSHOT</version>
  </parent>

  <artifactId>clinic-scheduling</artifactId>

  <dependencies>
    <dependency>
      <groupId>com.example.clinic</groupId>
      <artifactId>clinic-domain</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-text</artifactId>
    </dependency>
  </dependencies>
</project>
