# Up to eight connections keep views; the return field must not queue behind them.
spring.datasource.hikari.maximum-pool-size: 14
