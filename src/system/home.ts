// A container's user may have no home folder, and then `os.homedir()` throws. This is the path that Debian gives such users.
import { homedir } from 'node:os';

try {
  homedir();
} catch {
  process.env.HOME = '/nonexistent';
}
