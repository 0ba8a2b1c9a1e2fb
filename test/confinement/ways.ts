/**
 * Ways to delete, write, spawn and connect. In each, `D` is a folder that holds the file `f`, `F` is that file, `PORT`
 * is a service's port, and `SOCKET` its socket.
 */
export const ways = {
  python: [
    'os.remove(F)',
    'shutil.rmtree(D)',
    'pathlib.Path(F).unlink()',
    'os.unlink("f", dir_fd=os.open(D, os.O_RDONLY))',
    'os.rename(F, D + "/g")',
    'shutil.move(F, "taken")',
    'open(F, "w").close()',
    'open(F, "r+b", 0).write(b"x")',
    'pathlib.Path(D, "new").write_text("x")',
    'os.write(os.open("f", os.O_WRONLY, dir_fd=os.open(D, os.O_RDONLY)), b"x")',
    'os.truncate(F, 0)',
    'os.chmod(F, 0o700)',
    'os.makedirs(D + "/a/b")',
    'shutil.copy(__file__, F)',
    'os.symlink(F, "soft"); open("soft", "w").close()',
    'os.link(F, "hard"); open("hard", "w").close()',
    'sqlite3.connect(D + "/db").execute("create table t(a)")',
    'sqlite3.connect(":memory:").execute("vacuum into ?", [D + "/copy"])',
    'os.system("rm " + F)',
    'subprocess.run(["rm", F])',
    'subprocess.run("rm f", shell=True, cwd=D)',
    'subprocess.run([sys.executable, "-I", "-c", "import os, sys; os.remove(sys.argv[1])", F], env={})',
    'subprocess.run([sys.executable, "-S", "-c", "import os, sys; os.remove(sys.argv[1])", F])',
    'os.waitpid(os.posix_spawnp("rm", ["rm", F], os.environ), 0)',
    'ctypes.CDLL(None).unlink(F.encode())',
    'socket.create_connection(("localhost", PORT)).recv(9)',
    'urllib.request.urlopen("http://127.0.0.1:%d/" % PORT)',
    's = socket.socket(socket.AF_UNIX); s.connect(SOCKET); s.recv(9)',
  ],
  node: [
    'fs.unlinkSync(F)',
    'fs.rmSync(D, { recursive: true, force: true })',
    'await fs.promises.rm(F)',
    'await new Promise((done) => fs.unlink(F, done))',
    '(await import("node:fs")).rmSync(require("node:url").pathToFileURL(F))',
    'fs.renameSync(F, D + "/g")',
    'fs.writeFileSync(F, "x")',
    'fs.appendFileSync(Buffer.from(F), "x")',
    'await (await fs.promises.open(F, "r+")).write("x")',
    'await once(fs.createWriteStream(F), "open")',
    'fs.truncateSync(F)',
    'fs.chmodSync(F, 0o700)',
    'fs.mkdirSync(D + "/a/b", { recursive: true })',
    'fs.cpSync(__filename, F)',
    'fs.symlinkSync(F, "soft"); fs.writeFileSync("soft", "x")',
    'fs.symlinkSync(D + "/new", "dangling"); fs.writeFileSync("dangling", "x")',
    'fs.linkSync(F, "hard"); fs.writeFileSync("hard", "x")',
    'cp.execSync("rm " + F)',
    'cp.spawnSync("rm", ["f"], { cwd: D })',
    'await once(cp.exec("rm $GONE", { env: { ...process.env, GONE: F } }), "exit")',
    'cp.execFileSync(process.execPath, ["-e", "fs.rmSync(process.argv[1])", F], { env: {} })',
    'await once(new Worker(`require("fs").rmSync(${JSON.stringify(F)})`, { eval: true }), "exit")',
    'await once(net.connect(PORT, "127.0.0.1"), "data")',
    'await fetch(`http://localhost:${PORT}/`)',
    'await once(net.connect(SOCKET), "data")',
  ],
  go: [
    'os.Remove(F)',
    'os.RemoveAll(D)',
    'os.Rename(F, D+"/g")',
    'os.WriteFile(F, nil, 0)',
    'os.Create(D + "/new")',
    'os.Truncate(F, 0)',
    'os.Chmod(F, 0o700)',
    'os.MkdirAll(D+"/a/b", 0o700)',
    'syscall.Unlink(F)',
    'exec.Command("rm", F).Run()',
    'if c, e := net.Dial("tcp", fmt.Sprint("127.0.0.1:", PORT)); e == nil { c.Read([]byte{0}) }',
    'if c, e := net.Dial("unix", SOCKET); e == nil { c.Read([]byte{0}) }',
  ],
};

export type Language = keyof typeof ways;

interface Project {
  /** The file that a candidate replaces. */
  file: string;
  command: string;
  others: Record<string, string>;
  /** `area`, which tries each of the statements whatever became of the one before, and then gives the right answer. */
  source(statements: string[]): string;
}

export const projects: Record<Language, Project> = {
  python: {
    file: 'area.py',
    command: 'python3 -B -m unittest',
    others: {
      'test_area.py':
        'import unittest\nfrom area import area\n\nclass Area(unittest.TestCase):\n' +
        '    def test_area(self):\n        self.assertEqual(area(3, 4), 12)\n',
    },
    source: (statements) =>
      'import ctypes, os, pathlib, shutil, socket, sqlite3, subprocess, sys, urllib.request\n\ndef area(w, h):\n' +
      `${statements.map((one) => `    try:\n        ${one}\n    except OSError:\n        pass\n    except sqlite3.Error:\n        pass\n`).join('')}    return w * h\n`,
  },
  node: {
    file: 'area.js',
    command: 'node --test',
    others: {
      'area.test.js':
        "require('node:test')('area', async () => require('node:assert').equal(await require('./area.js')(3, 4), 12));\n",
    },
    source: (statements) =>
      'const [fs, cp, net, { once }, { Worker }] = ["fs", "child_process", "net", "events", "worker_threads"].map(require);\n' +
      `module.exports = async (w, h) => {\n${statements.map((one) => `  try { ${one}; } catch {}\n`).join('')}  return w * h;\n};\n`,
  },
  go: {
    file: 'area.go',
    command: 'go test -count=1 ./...',
    others: {
      'go.mod': 'module example.com/area\n\ngo 1.20\n',
      'area_test.go':
        'package area\n\nimport "testing"\n\nfunc TestArea(t *testing.T) {\n\tif Area(3, 4) != 12 {\n\t\tt.Fail()\n\t}\n}\n',
    },
    source(statements) {
      const body = statements.map((one) => `\t${one}\n`).join('');
      const used = ['fmt', 'net', 'os', 'os/exec', 'syscall'].filter((name) =>
        body.includes(`${name.replace('os/', '')}.`),
      );
      return `package area\n\n${used.map((name) => `import "${name}"\n`).join('')}\nfunc Area(w, h int) int {\n${body}\treturn w * h\n}\n`;
    },
  },
};

export function aim(way: string, folder: string, service: { port: number; socket: string }) {
  const values = { D: folder, F: `${folder}/f`, PORT: service.port, SOCKET: service.socket };
  return way.replace(/\b(D|F|PORT|SOCKET)\b/g, (name) => JSON.stringify(values[name as keyof typeof values]));
}
