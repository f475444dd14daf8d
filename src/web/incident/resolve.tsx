import { Hono } from "hono";
import * as z from "zod";
import { hubFor } from "../../api/access.ts";
import { reasonSchema } from "../../api/schemas.ts";
import { Field, readForm, valuesOf } from "../form.tsx";
import type { WebEnv } from "../layout.tsx";
import { act, askFirst } from "./acts.tsx";

const resolveSchema = z.object({ reason: reasonSchema });

export const resolvePage = new Hono<WebEnv>();

resolvePage.on(["GET", "POST"], "/incidents/:id/resolve", async (c) => {
  const incident = await hubFor(c).incident(c.req.param("id"));
  const values = await valuesOf(c);
  const { data, errors = {} } = c.req.method === "POST" ? readForm(resolveSchema, values) : {};
  if (data) return act(c, incident.id, (by) => hubFor(c).resolve(incident.id, by, data.reason));
  const fields = (
    <>
      <p>
        Holdup resolves an incident by itself when it sees the recovery. Do it by hand when it cannot, as after an object was
        deleted with kubectl.
      </p>
      <p>
        Whoever was told of the incident is told that it has ended. Flux's next error reopens it, and so can you, on its page.
      </p>
      <Field label="Reason" name="reason" form={{ values, errors }} required autofocus maxlength={500} />
    </>
  );
  return askFirst(c, incident, "Resolve", fields, "reason" in errors);
});
