package pracrepair.exchanges;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import java.util.StringJoiner;

/** Describes a servlet's request and response. Only those of MockMvc have a body to look into. */
final class Http {
  private static final int BODY_BYTES = 4000;
  private static final String HANDLED =
      "org.springframework.web.servlet.DispatcherServlet.EXCEPTION";

  private Http() {}

  static Exchange request(Object request) {
    Object query = Words.property(request, "getQueryString");
    String line =
        Words.property(request, "getMethod") + " " + Words.property(request, "getRequestURI");
    Exchange exchange = new Exchange("request", query == null ? line : line + "?" + query);
    String body = bodyOf(request);
    // A real request would give up its body for its parameters.
    if (body.isEmpty() && query == null && request.getClass().getName().contains(".mock.")) {
      StringJoiner form = new StringJoiner("&");
      ((Map<?, ?>) Words.property(request, "getParameterMap"))
          .forEach((name, values) -> form.add(name + "=" + String.join(",", (String[]) values)));
      body = form.toString();
    }
    if (!body.isEmpty()) {
      exchange.values.add(body);
    }
    return exchange;
  }

  static void addResponse(Exchange exchange, Object request, Object response) {
    Object location = Words.property(response, "getHeader", "Location");
    Object handled = Words.property(request, "getAttribute", HANDLED);
    exchange.result =
        Words.property(response, "getStatus")
            + (location == null ? "" : " to " + location)
            + (handled == null ? "" : " after " + handled.getClass().getSimpleName())
            + " "
            + bodyOf(response);
  }

  private static String bodyOf(Object message) {
    byte[] body = (byte[]) Words.property(message, "getContentAsByteArray");
    return body == null ? "" : new String(body, 0, Math.min(body.length, BODY_BYTES), UTF_8);
  }
}
