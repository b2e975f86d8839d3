// Each watchlist subscribes to a market's RxJS subject, and closing it does not unsubscribe.
// Harmless: a replay buffer that is full in the second round, and the instruments, which are loaded once.
// Blame: quoteFeed, quoteSubscription, onQuote
import { distinctUntilChanged, filter, map, ReplaySubject, Subject } from 'rxjs';
import { fixed, rounds } from '../lib/rounds.cjs';

class Instrument {
  constructor(i) {
    this.symbol = `SYM${i}`;
    this.closes = Array.from({ length: 30 }, (_, day) => i + day / 7);
  }
}

class Quote {
  constructor(symbol, price) {
    this.symbol = symbol;
    this.price = price;
  }
}

class Market {
  instruments = Array.from({ length: 4000 }, (_, i) => new Instrument(i));
  quoteFeed = new Subject();
  tape = new ReplaySubject(1800);

  trade(n) {
    const quote = new Quote(this.instruments[n % 50].symbol, 100 + (n % 97) / 8);
    this.tape.next(quote);
    this.quoteFeed.next(quote);
  }
}

class Watchlist {
  prices = new Map();

  constructor(market, symbols) {
    const onQuote = ([symbol, price]) => this.prices.set(symbol, price);
    this.quoteSubscription = market.quoteFeed
      .pipe(
        filter((quote) => symbols.includes(quote.symbol)),
        distinctUntilChanged((a, b) => a.price === b.price),
        map((quote) => [quote.symbol, quote.price]),
      )
      .subscribe(onQuote);
  }

  close() {
    if (fixed) this.quoteSubscription.unsubscribe();
  }
}

const market = new Market();
await rounds(60, (n) => {
  const watchlist = new Watchlist(market, [`SYM${n % 50}`, `SYM${(n + 7) % 50}`]);
  for (let i = 0; i < 20; i++) market.trade(n * 20 + i);
  watchlist.close();
});
