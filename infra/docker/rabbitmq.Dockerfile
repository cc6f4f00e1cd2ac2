FROM rabbitmq:4
# The file that names the one user, in place of guest.
RUN ln -s /run/secrets/user.conf /etc/rabbitmq/conf.d/20-user.conf
# As root, the check could create an Erlang cookie that the server cannot read.
HEALTHCHECK --interval=10s --timeout=10s --start-period=90s \
    CMD gosu rabbitmq rabbitmq-diagnostics -q check_port_connectivity
