// Each lookup gets a long timeout from Guava, which cancels it on success. Cancelled tasks stay queued until due.
// Harmless: the carriers, which are loaded once, and a Guava cache that is full in the second round and turns over.
// Blame: deadlines
// Jars: guava.jar
import com.google.common.cache.*;
import com.google.common.util.concurrent.*;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.*;
import java.util.stream.IntStream;

public class QuoteGateway {
  record Carrier(String name, int[] centsByZone) {}

  record Quote(Carrier carrier, int cents, String label) {}

  final List<Carrier> carriers =
      IntStream.range(0, 10_000).mapToObj(i -> new Carrier("Carrier " + i, new int[16])).toList();
  final LoadingCache<Integer, Quote> quotes =
      CacheBuilder.newBuilder().maximumSize(4000).build(CacheLoader.from(this::price));
  final ListeningExecutorService workers = MoreExecutors.listeningDecorator(Executors.newFixedThreadPool(4));
  final ScheduledThreadPoolExecutor deadlines = new ScheduledThreadPoolExecutor(1);

  QuoteGateway() {
    deadlines.setRemoveOnCancelPolicy(Rounds.fixed);
  }

  Quote price(int parcel) {
    Carrier carrier = carriers.get(parcel % carriers.size());
    return new Quote(carrier, 499 + carrier.centsByZone()[parcel % 16], "Parcel " + parcel + " by " + carrier.name());
  }

  ListenableFuture<Quote> quote(int parcel) {
    return Futures.withTimeout(workers.submit(() -> quotes.get(parcel)), Duration.ofHours(12), deadlines);
  }

  public static void main(String[] args) throws Exception {
    Rounds.configure(args);
    QuoteGateway gateway = new QuoteGateway();
    Rounds.run(300, basket -> {
      var parcels = IntStream.range(basket * 10, basket * 10 + 10).mapToObj(gateway::quote).toList();
      Futures.allAsList(parcels).get();
    });
  }
}
