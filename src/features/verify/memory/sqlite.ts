import start, { type Database } from 'sql.js';
import wasm from 'sql.js/dist/sql-wasm.wasm';

/** SQLite as WebAssembly, from bytes inside this program. */
export async function openDatabase(bytes?: Uint8Array): Promise<Database> {
  const sqlite = await start({ wasmBinary: wasm.buffer });
  return new sqlite.Database(bytes);
}
