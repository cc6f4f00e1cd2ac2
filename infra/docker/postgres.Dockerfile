FROM postgres:18
COPY --chmod=755 create-database.sh /docker-entrypoint-initdb.d/
ENV POSTGRES_PASSWORD_FILE=/run/secrets/superuser \
    POSTGRES_INITDB_ARGS="--locale-provider=builtin --builtin-locale=C.UTF-8"
# Over TCP, since the server that runs the first start's scripts listens only on a socket.
HEALTHCHECK --interval=5s --start-period=60s CMD pg_isready -q -h 127.0.0.1
# Statements and their details hold people's data, which a purge could not take out of a log.
CMD ["postgres", "-c", "max_connections=250", "-c", "max_wal_size=2GB", "-c", "jit=off", \
    "-c", "log_min_error_statement=panic", "-c", "log_error_verbosity=terse"]
