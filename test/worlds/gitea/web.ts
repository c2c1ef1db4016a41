/** Signs in to Gitea's pages and posts one form, for what its API cannot do. */
export async function postForm(
  url: string,
  login: string,
  password: string,
  path: string,
  form: Record<string, string>,
) {
  const cookies = new Map<string, string>();
  async function visit(target: string, fields?: Record<string, string>) {
    const response = await fetch(url + target, {
      redirect: 'manual',
      headers: { cookie: [...cookies].map((pair) => pair.join('=')).join('; ') },
      ...(fields && { method: 'POST', body: new URLSearchParams({ ...fields, _csrf: cookies.get('_csrf') }) }),
    });
    for (const cookie of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(cookie);
      cookies.set(name, value);
    }
    await response.text();
    return response.status;
  }

  await visit('/user/login');
  await visit('/user/login', { user_name: login, password });
  await visit('/user/settings');
  const status = await visit(path, form);
  if (status !== 200) throw new Error(`POST ${path}: ${status}`);
}
