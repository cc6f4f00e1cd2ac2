package dev.tendril.platform.clients;

import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.service.annotation.GetExchange;
import org.springframework.web.service.annotation.HttpExchange;

@HttpExchange("http://filter/internal")
public interface FilterServiceClient {
  record Algorithm(String query) {}

  @GetExchange("/algorithms/{source}/{version}")
  Algorithm algorithm(@PathVariable String source, @PathVariable int version);
}
