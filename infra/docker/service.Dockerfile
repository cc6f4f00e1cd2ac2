# Any of the seven services: --build-arg SERVICE=gateway. They share the first stage.
FROM maven:3.9-eclipse-temurin-25 AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.m2,sharing=locked \
    mvn -B -q -Dmaven.test.skip package -am -pl "$(ls -d *-service | paste -sd,)"

FROM eclipse-temurin:25-jre
ARG SERVICE
COPY --from=build /src/${SERVICE}-service/target/*-boot.jar /opt/tendril/service.jar
RUN install -d -o 10001 -g 10001 -m 700 /var/cache/tendril
USER 10001:10001
ENV SERVER_ADDRESS=0.0.0.0 SERVER_PORT=8080 MALLOC_ARENA_MAX=2
EXPOSE 8080
ENTRYPOINT ["java", "-XX:MaxRAMPercentage=60", "-XX:+ExitOnOutOfMemoryError", \
    "-XX:TrimNativeHeapInterval=10000", "--enable-native-access=ALL-UNNAMED", \
    "-jar", "/opt/tendril/service.jar"]
