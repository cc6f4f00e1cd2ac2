package dev.tendril.history;

import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.Configuration;

/** The beans that read the lifelog. A service that needs them imports this class. */
@Configuration(proxyBeanMethods = false)
@ComponentScan
public class HistoryConfiguration {}
