/**
 * Serves a review's page on loopback. Every address begins with a secret, and none names a file.
 *
 * @module
 */
import { timingSafeEqual } from "node:crypto";
import { z } from "zod";
import { InputError, messageOf } from "../../errors.ts";
import { sha256 } from "../../events/ids.ts";
import { printable } from "../description.ts";
import type { Review } from "../review.ts";
import { Desk } from "./desk.ts";
import html from "./index.html" with { type: "text" };
import script from "./page.js" with { type: "text" };
import style from "./style.css" with { type: "text" };

const FILES = new Map([["", [html, "html"]], ["page.js", [script, "javascript"]], ["style.css", [style, "css"]]]);
const HEADERS = {
  "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; " +
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  "cache-control": "no-store",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
};
/** A browser takes seconds to lay out much more. */
const LONGEST_TEXT = 100_000;

const judgement = z.enum(["right", "wrong", "cannot_tell"]);
const id = z.string();
const place = z.int().min(0);

export interface Page extends AsyncDisposable {
  url: string;
}

/** @param acceptCommand What to type, at the end, for the list of what may go out. */
export async function servePage(review: Review, acceptCommand: string, port: number = 0): Promise<Page> {
  const desk = await Desk.open(review, acceptCommand);
  const token = crypto.randomUUID().replaceAll("-", "");
  const route = <Input>(schema: z.ZodType<Input>, answer: (input: Input) => Promise<unknown>) => (body: unknown) =>
    answer(schema.parse(body));
  const routes = new Map([
    ["state", route(z.object({ id: id.optional() }), ({ id }) => desk.state(id))],
    ["label", route(z.object({ id, judgement, was: judgement.optional() }), (sent) => desk.label(sent))],
    [
      "rows",
      route(z.object({ id, query: z.string(), errorsOnly: z.boolean(), from: place }), (sent) => desk.rows(sent)),
    ],
    ["entry", route(z.object({ id, index: place }), ({ id, index }) => desk.entry(id, index))],
  ]);

  async function respond(request: Request): Promise<Response> {
    const [host, origin] = [request.headers.get("host"), request.headers.get("origin")];
    const [, given = "", ...path] = new URL(request.url).pathname.split("/");
    const digest = (text: string): Uint8Array => new TextEncoder().encode(sha256(text));
    const isLocal = ["127.0.0.1", "localhost"].some((name) => host === `${name}:${server.addr.port}`);
    if (
      !isLocal || (origin ?? `http://${host}`) !== `http://${host}` || !timingSafeEqual(digest(given), digest(token))
    ) {
      return reply(403, "Open the address that `metacog review` printed. It is new at each start.");
    }
    const [file, answer] = [FILES.get(path.join("/")), routes.get(path.join("/"))];
    if (path.length === 0) return Response.redirect(`http://${host}/${token}/`);
    if (file && request.method === "GET") return reply(200, file[0]!, `text/${file[1]}`);
    if (!answer || request.method !== "POST") return reply(404, "There is nothing at this address.");
    try {
      return reply(200, JSON.stringify(await answer(await request.json()), forScreen), "application/json");
    } catch (error) {
      if (error instanceof InputError) return reply(409, `${error.message}. ${error.advice ?? ""}`);
      return reply(error instanceof z.ZodError || error instanceof SyntaxError ? 400 : 500, messageOf(error));
    }
  }

  const server = listen(port, respond);
  return { url: `http://127.0.0.1:${server.addr.port}/${token}/`, [Symbol.asyncDispose]: () => server.shutdown() };
}

function listen(port: number, respond: Deno.ServeHandler): Deno.HttpServer<Deno.NetAddr> {
  try {
    return Deno.serve({ hostname: "127.0.0.1", port, onListen: () => {} }, respond);
  } catch (error) {
    throw new InputError(`port ${port} cannot be used: ${messageOf(error)}`, "Leave out --port to get a free one.");
  }
}

function reply(status: number, body: string, type: string = "text/plain"): Response {
  return new Response(body, { status, headers: { ...HEADERS, "content-type": `${type}; charset=utf-8` } });
}

function forScreen(_key: string, value: unknown): unknown {
  if (typeof value !== "string") return value;
  if (value.length <= LONGEST_TEXT) return printable(value);
  const gap = `\n… ${value.length - LONGEST_TEXT} characters are left out. \`metacog show --full\` prints them. …\n`;
  return printable(value.slice(0, LONGEST_TEXT / 2) + gap + value.slice(-LONGEST_TEXT / 2));
}
