<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.tendril</groupId>
    <artifactId>tendril</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>query-service</artifactId>
  <description>Compiles and runs queries, once or standing</description>

  <dependencies>
    <dependency>
      <groupId>dev.tendril</groupId>
      <artifactId>tendril-platform-web</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tendril</groupId>
      <artifactId>tendril-history</artifactId>
    </dependency>
    <dependency>
      <groupId>org.duckdb</groupId>
      <artifactId>duckdb_jdbc</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tendril</groupId>
      <artifactId>tendril-dpl</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tendril</groupId>
      <artifactId>tendril-results</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tendril</groupId>
      <artifactId>tendril-xpath</artifactId>
    </dependency>
    <dependency>
      <groupId>dnsjava</groupId>
      <artifactId>dnsjava</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tendril</groupId>
      <artifactId>tendril-service-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
