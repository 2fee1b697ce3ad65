# docker build --build-arg AGENT=claude --tag longthread:0.1.0-claude .
ARG NODE_IMAGE=node:26-trixie-slim

FROM ${NODE_IMAGE} AS base
RUN apt-get update \
 && apt-get install -y --no-install-recommends \
      ca-certificates curl git openssh-client procps ripgrep tini unzip \
 && rm -rf /var/lib/apt/lists/*

FROM base AS build
WORKDIR /opt/longthread
COPY package.json package-lock.json .npmrc ./
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY tsconfig.json ./
COPY scripts scripts
COPY src src
RUN npm run build && npm prune --omit=dev --ignore-scripts --no-audit --no-fund
RUN install -m 755 "$(node scripts/temporal-cli.ts)" /usr/local/bin/temporal

# Installers write to the home folder, which a volume hides at run time. So this one gets another.
FROM base AS agent
ARG AGENT=kiro
COPY src/config/presets.ts /build/src/config/
COPY scripts/install-agent.ts /build/scripts/
RUN install -d -o node -g node /opt/agent
USER node
ENV HOME=/opt/agent NPM_CONFIG_PREFIX=/opt/agent/.local PATH=/opt/agent/.local/bin:$PATH
RUN node /build/scripts/install-agent.ts "$AGENT" && rm -rf /opt/agent/.npm && chmod -R a+rX /opt/agent

FROM base
# The agent runs as our user. But a process whose program that user may not read is closed to them:
# its environment, which holds the tokens, and its memory. See PR_SET_DUMPABLE in prctl(2).
RUN install -D -m 711 -t /opt/longthread/sealed /usr/local/bin/node /usr/bin/tini /usr/bin/env \
 && usermod --login agent --home /home/agent --move-home node \
 && groupmod --new-name agent node
COPY --from=build /usr/local/bin/temporal /usr/local/bin/
COPY --from=agent --chown=0:0 /opt/agent /opt/agent
COPY --from=build /opt/longthread/node_modules /opt/longthread/node_modules
COPY --from=build /opt/longthread/package.json /opt/longthread/
COPY slack-manifest.yaml /opt/longthread/
COPY --from=build /opt/longthread/dist /opt/longthread/dist
COPY --chmod=755 deploy/image/longthread deploy/image/as-agent /usr/local/bin/

ENV HOME=/home/agent \
    PATH=$PATH:/opt/agent/.local/bin \
    LONGTHREAD_CONFIG=/etc/longthread/config.toml \
    TEMPORAL_CLI=/usr/local/bin/temporal
USER 1000:1000
WORKDIR /home/agent
VOLUME /home/agent
EXPOSE 8420

# The check is given the container's environment too, so it must not go through a shell or curl.
HEALTHCHECK --interval=15s --timeout=10s --start-period=3m \
  CMD ["/opt/longthread/sealed/node", "--disable-sigusr1", "--eval", "fetch('http://127.0.0.1:8420/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["/opt/longthread/sealed/tini", "--", "longthread"]
CMD ["start"]
