# The service and the agent. workerd needs glibc, so the image is not Alpine.
ARG NODE=docker.io/library/node:24-bookworm-slim

# The bundles are the same for every processor, so they are built without emulation.
FROM --platform=$BUILDPLATFORM $NODE AS build
WORKDIR /holdup
COPY . .
RUN npm ci --omit=dev

# All else is in the bundles, so only miniflare and its workerd are installed, as the lock file has them.
FROM $NODE AS runtime
WORKDIR /holdup
COPY package.json package-lock.json ./
RUN node -p 'JSON.stringify({ dependencies: { miniflare: require("./package.json").devDependencies.miniflare } })' > only.json \
  && mv only.json package.json && npm install --ignore-scripts --no-audit --no-fund

FROM $NODE
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/* \
  && install -d -o 1000 -g 0 -m 770 /data && ln -s /holdup/bin/holdup.js /usr/local/bin/holdup
COPY --from=runtime /holdup/node_modules /holdup/node_modules
COPY --from=build /holdup/package.json /holdup/LICENSE /holdup/
COPY --from=build /holdup/bin /holdup/bin
COPY --from=build /holdup/dist /holdup/dist
# Kubernetes can tell that a user is not root only by its number.
USER 1000:1000
WORKDIR /data
ENV HOLDUP_DATA=/data
VOLUME /data
EXPOSE 8787
ENTRYPOINT ["holdup"]
CMD ["serve", "--host", "0.0.0.0"]
