# The board. docker-compose.yml runs it with PostgreSQL: see docs/guides/operating.md.
FROM node:24-bookworm-slim AS build
WORKDIR /src
COPY package.json package-lock.json ./
# No package needs its install script, and Prisma's would download an engine from outside npm.
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build:agent \
  && npm run build:board \
  && npm prune --omit=dev --ignore-scripts --no-audit --no-fund \
  && rm -rf .next/cache

FROM node:24-bookworm-slim
WORKDIR /opt/raceboard
# These stay root's, so the board cannot change its own program.
COPY --from=build /src/node_modules node_modules
COPY --from=build /src/package.json /src/next.config.js ./
COPY --from=build /src/bin bin
COPY --from=build /src/samples samples
COPY --from=build /src/prisma/migrations prisma/migrations
COPY --from=build /src/dist dist
COPY --from=build /src/.next .next
RUN ln -s ../../../opt/raceboard/bin/raceboard.js ../../usr/local/bin/raceboard
# The user "node", by number so that Kubernetes can tell that it is not root.
USER 1000:1000
EXPOSE 3000
HEALTHCHECK --interval=10s --timeout=5s --start-period=5m \
  CMD ["node", "-e", "fetch('http://127.0.0.1:3000/api/v1/health').then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["raceboard"]
CMD ["serve", "--host", "0.0.0.0", "--port", "3000"]
