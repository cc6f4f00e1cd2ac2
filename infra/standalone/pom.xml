<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.tendril</groupId>
    <artifactId>tendril</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>tendril-standalone</artifactId>
  <description>Runs a whole hub on one machine</description>

  <dependencies>
    <dependency>
      <groupId>dev.tendril</groupId>
      <artifactId>tendril-cli</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tendril</groupId>
      <artifactId>tendril-embedded</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tendril</groupId>
      <artifactId>gateway-service</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tendril</groupId>
      <artifactId>ingest-service</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tendril</groupId>
      <artifactId>filter-service</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tendril</groupId>
      <artifactId>lifelog-service</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tendril</groupId>
      <artifactId>view-service</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tendril</groupId>
      <artifactId>query-service</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tendril</groupId>
      <artifactId>notification-service</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tendril</groupId>
      <artifactId>sensor-agent</artifactId>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
      <resource>
        <!-- The demo loads these. -->
        <directory>../../examples</directory>
        <targetPath>dev/tendril/standalone/demo/examples</targetPath>
        <includes>
          <include>crane-warning/*</include>
          <include>restaurants/*</include>
          <include>parking/*</include>
        </includes>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <!-- The tendril script reads this file, and takes its date for that of the last build. -->
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputFile>${project.build.directory}/classpath</outputFile>
              <regenerateFile>true</regenerateFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
