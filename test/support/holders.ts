// Tries routes and pages as the holder of a token.
import { API_TOKEN } from "./service.ts";

export const SHA = "aaaaaaa";
export const SILENCE = { duration: "1h", author: "oncall", reason: "work" };

export const secretOf = (name) => (name === API_TOKEN ? name : `${name}-0123456789abcdef`);

/** The variables that give the policy's tokens their values. */
export const valuesOf = (tokens) =>
  Object.fromEntries(
    Object.keys(tokens).map((name) => [`HOLDUP_TOKEN_${name.toUpperCase().replaceAll("-", "_")}`, secretOf(name)]),
  );

/** Calls the API with a named token, and the pages with the cookie that it gives. */
export async function holderOf({ url }, name) {
  const token = secretOf(name);
  const form = (fields, headers) => ({ body: new URLSearchParams(fields), headers: { origin: url, ...headers } });
  const signedIn = await fetch(`${url}/sign-in`, { method: "POST", redirect: "manual", ...form({ token }) });
  const cookie = signedIn.headers.getSetCookie()[0].split(";")[0];
  return (method, path, body = {}) => {
    const isApi = /^\/(v1\/|metrics)/.test(path);
    const headers = isApi ? { authorization: `Bearer ${token}` } : { cookie };
    const json = { body: JSON.stringify(body), headers: { ...headers, "content-type": "application/json" } };
    const sent = isApi ? json : form({ ...SILENCE, ...body }, headers);
    return fetch(url + path, { method, redirect: "manual", ...(method === "GET" ? { headers } : sent) });
  };
}

/** Every route and page of the app's own table. A parameter that lists its values gives a route for each. */
export async function routesOf(service) {
  const routes = (await service.get("/routes")).flatMap(({ method, path }) => {
    const [choice, values] = /:\w+\{[(?:]*([\w|-]+)\)?\}/.exec(path) ?? [];
    return (values?.split("|").map((value) => path.replace(choice, value)) ?? [path]).map((each) => `${method} ${each}`);
  });
  return [...new Set(routes)].filter((route) => !/^ALL |\*|\/sign-(in|out)$/.test(route)).map((route) => route.split(" "));
}

/** The path with one thing's name in its first parameter, or, where it has none, in the query. */
export function naming(path, name) {
  const [first] = /:\w+(\{.*?\})?/.exec(path) ?? [];
  return first ? path.replace(first, name).replace(/:\w+(\{.*?\})?/g, SHA) : `${path}?cluster=${name}`;
}

/** The name of nothing, which is a SHA if this one could be. */
export const unknownLike = (name) => (/^[0-9a-f]+$/.test(name) ? "c".repeat(name.length) : "nosuchthing");
