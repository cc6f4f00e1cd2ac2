<configuration>
  <appender name="file" class="ch.qos.logback.core.rolling.RollingFileAppender">
    <file>${tendril.log}</file>
    <encoder>
      <charset>UTF-8</charset>
      <pattern>%d{ISO8601,UTC} %-5level [%thread] %logger{40}: %msg%n</pattern>
    </encoder>
    <rollingPolicy class="ch.qos.logback.core.rolling.FixedWindowRollingPolicy">
      <fileNamePattern>${tendril.log}.%i</fileNamePattern>
      <maxIndex>4</maxIndex>
    </rollingPolicy>
    <triggeringPolicy class="ch.qos.logback.core.rolling.SizeBasedTriggeringPolicy">
      <maxFileSize>20MB</maxFileSize>
    </triggeringPolicy>
  </appender>
  <!-- An upgrade can take minutes, during which the hub is not ready. -->
  <appender name="progress" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%msg%n</pattern>
    </encoder>
  </appender>
  <logger name="dev.tendril.lifelog.migration">
    <appender-ref ref="progress"/>
  </logger>
  <!-- It quotes a malformed URL, password and all. -->
  <logger name="org.postgresql.Driver" level="ERROR"/>
  <root level="INFO">
    <appender-ref ref="file"/>
  </root>
</configuration>
