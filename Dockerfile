# Holdup under workerd, for self-hosting. See docs/setup.md. workerd needs glibc, so the image is not Alpine.
FROM node:24-bookworm-slim AS build
WORKDIR /holdup
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:24-bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node /data && ln -s /holdup/bin/holdup.js /usr/local/bin/holdup
COPY --from=build /holdup/package.json /holdup/
COPY --from=build /holdup/bin /holdup/bin
COPY --from=build /holdup/dist /holdup/dist
COPY --from=build /holdup/node_modules /holdup/node_modules
USER node
WORKDIR /data
ENV HOLDUP_DATA=/data
VOLUME /data
EXPOSE 8787
ENTRYPOINT ["holdup"]
CMD ["serve", "--host", "0.0.0.0"]
