package dev.tendril.gateway.routing;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.HttpRequest;
import java.util.HexFormat;
import org.springframework.boot.reactor.netty.NettyServerCustomizer;
import org.springframework.stereotype.Component;
import reactor.netty.NettyPipeline;
import reactor.netty.http.server.HttpServer;

/**
 * Percent-encodes illegal characters in a query string, which tracking apps often send. Otherwise
 * Spring answers an empty 400 before any filter runs, which blocks the app's upload queue, and
 * Tomcat answers square brackets with an HTML error page.
 */
@Component
final class QueryStringEscaper implements NettyServerCustomizer {
  private static final String ILLEGAL = "\"<>[]\\^`{|}";

  @Override
  public HttpServer apply(HttpServer server) {
    return server.doOnChannelInit(
        (observer, channel, address) -> {
          // With HTTP/2 enabled, the pipeline has no HTTP codec yet at this point.
          var pipeline = channel.pipeline();
          if (pipeline.get(NettyPipeline.HttpCodec) != null) {
            pipeline.addAfter(NettyPipeline.HttpCodec, "looseQueries", new NettyHandler());
          }
        });
  }

  private static String escaped(String url) {
    int query = url.indexOf('?');
    if (query < 0) {
      return url;
    }
    StringBuilder escaped = new StringBuilder();
    int copied = 0;
    for (int i = query; i < url.length(); i++) {
      if (needsEscape(url, i)) {
        escaped.append(url, copied, i).append("%%%02X".formatted((int) url.charAt(i)));
        copied = i + 1;
      }
    }
    return copied == 0 ? url : escaped + url.substring(copied);
  }

  private static boolean needsEscape(String url, int index) {
    char character = url.charAt(index);
    if (character == '%') {
      return index + 2 >= url.length()
          || !HexFormat.isHexDigit(url.charAt(index + 1))
          || !HexFormat.isHexDigit(url.charAt(index + 2));
    }
    // Netty decodes each URL byte as one character, so non-ASCII bytes are 0x80 to 0xFF.
    return character >= 0x80 || ILLEGAL.indexOf(character) >= 0;
  }

  private static final class NettyHandler extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      if (message instanceof HttpRequest request) {
        request.setUri(escaped(request.uri()));
      }
      context.fireChannelRead(message);
    }
  }
}
