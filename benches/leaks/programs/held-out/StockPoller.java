// Each poll builds an Apache HttpClient that evicts idle connections, and never closes it, so its thread lives on.
// Harmless: the articles, which are loaded once, and the last 20 polls' stock levels, full in the second round.
// Blame: IdleConnectionEvictor, evictor
// Jars: httpclient.jar, httpcore.jar, commons-logging.jar, commons-codec.jar
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.time.Instant;
import java.util.*;
import java.util.concurrent.TimeUnit;
import java.util.stream.*;
import org.apache.http.client.methods.HttpGet;
import org.apache.http.impl.client.*;

public class StockPoller {
  record Article(String sku, String title) {}

  record Level(Article article, int units) {}

  record Poll(Instant time, List<Level> levels) {}

  final List<Article> articles =
      IntStream.range(0, 12_000).mapToObj(i -> new Article("SKU" + i, "Article " + i)).toList();
  final Deque<Poll> history = new ArrayDeque<>();

  static CloseableHttpClient clientFor(int warehouse) {
    return HttpClients.custom()
        .setUserAgent("stock-poller/warehouse-" + warehouse)
        .evictIdleConnections(30, TimeUnit.SECONDS)
        .build();
  }

  void poll(String origin, int warehouse) throws IOException {
    CloseableHttpClient client = clientFor(warehouse);
    HttpGet request = new HttpGet(origin + "/stock/" + warehouse);
    request.setHeader("Connection", "close");
    String[] units = client.execute(request, new BasicResponseHandler()).split(",");
    List<Level> levels = new ArrayList<>();
    for (int i = 0; i < units.length; i++) {
      levels.add(new Level(articles.get(warehouse * units.length + i), Integer.parseInt(units[i])));
    }
    history.add(new Poll(Instant.now(), levels));
    if (history.size() > 20) history.remove();
    if (Rounds.fixed) client.close();
  }

  static void answerAsWarehouse(HttpExchange exchange) throws IOException {
    byte[] body = IntStream.range(0, 300).mapToObj(i -> "" + i % 40).collect(Collectors.joining(",")).getBytes();
    exchange.sendResponseHeaders(200, body.length);
    try (var out = exchange.getResponseBody()) {
      out.write(body);
    }
  }

  public static void main(String[] args) throws Exception {
    Rounds.configure(args);
    String origin = "http://127.0.0.1:" + Rounds.serve(StockPoller::answerAsWarehouse).getAddress().getPort();
    StockPoller poller = new StockPoller();
    Rounds.run(15, n -> poller.poll(origin, n % 40));
  }
}
