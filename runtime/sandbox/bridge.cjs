// Runs a command beside listeners on the sandbox's own loopback. See src/sandbox/confine/bridge.ts.
const { spawn } = require('node:child_process');
const { appendFileSync, openSync } = require('node:fs');
const net = require('node:net');
const { signals } = require('node:os').constants;

const [settings, program, ...args] = process.argv.slice(2);
const { folder, allowed, watched, log } = JSON.parse(settings);
const sockets = `/proc/self/fd/${openSync(folder)}`;

function passOn(port, client) {
  const service = net.connect({ path: `${sockets}/port-${port}`, allowHalfOpen: true });
  client.on('error', () => service.destroy()).pipe(service);
  service.on('error', () => client.destroy()).pipe(client);
}

function refuse(port, client) {
  appendFileSync(log, `service ${port}\n`);
  client.on('error', () => undefined).resetAndDestroy();
}

/** With no host, Node.js listens on IPv4 and IPv6. A port that we may not take stays closed. */
function listen(port, serve) {
  const server = net.createServer({ allowHalfOpen: true }, (client) => serve(port, client));
  return new Promise((resolve) => server.on('error', resolve).listen(Number(port), resolve));
}

const listeners = [
  ...allowed.map((port) => listen(port, passOn)),
  ...watched.map((port) => listen(port, refuse)),
];
void Promise.all(listeners).then(() => {
  const env = { ...process.env, NODE_OPTIONS: process.env.CLOSED_LOOP_NODE_OPTIONS || undefined };
  delete env.ELECTRON_RUN_AS_NODE;
  spawn(program, args, { env, stdio: 'inherit' }).on('exit', (code, signal) => {
    // A connection that was made just before the end is still to be logged.
    setImmediate(() => process.exit(code ?? 128 + signals[signal]));
  });
});
