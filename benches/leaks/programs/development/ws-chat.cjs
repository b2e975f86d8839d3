// A WebSocket server starts an interval for each member, and does not clear it when the socket closes.
// Harmless: each room's last 200 messages, full in the first round, and members who stay connected.
// Blame: heartbeat, sendHeartbeat
const { once } = require('node:events');
const { WebSocket, WebSocketServer } = require('ws');
const { fixed, rounds } = require('../lib/rounds.cjs');

class Room {
  messages = [];

  post(text) {
    if (this.messages.push({ text, postedAt: new Date() }) > 200) this.messages.shift();
  }
}

class Member {
  constructor(socket, room) {
    this.socket = socket;
    const sendHeartbeat = () => this.socket.readyState === WebSocket.OPEN && this.socket.ping();
    this.heartbeat = setInterval(sendHeartbeat, 30_000);
    socket.on('message', (data) => room.post(data.toString()));
    socket.on('close', () => this.leave());
  }

  leave() {
    if (fixed) clearInterval(this.heartbeat);
  }
}

const rooms = Array.from({ length: 8 }, () => new Room());
const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
server.on('connection', (socket, request) => new Member(socket, rooms[request.url.slice(1)]));

const online = [];
server.on('listening', () =>
  rounds(100, async (n) => {
    const client = new WebSocket(`ws://127.0.0.1:${server.address().port}/${n % rooms.length}`);
    await once(client, 'open');
    for (let i = 0; i < 20; i++) client.send(`message ${i} of visit ${n}: ${'lorem ipsum '.repeat(8)}`);
    if (online.push(client) <= 20) return;
    const oldest = online.shift();
    oldest.close();
    await once(oldest, 'close');
  }),
);
