# Any Linux image with Node.js 20.20 or later. The first stage also needs npm and a shell.
ARG BASE=docker.io/library/node:22-alpine
ARG BUILD_BASE=${BASE}

FROM ${BUILD_BASE} AS build
WORKDIR /source
COPY package.json package-lock.json ./
# For a private registry, pass --secret id=npmrc,src=FILE. It reaches no layer.
RUN --mount=type=secret,id=npmrc,target=/source/.npmrc npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY . .
# Of the optional packages a built dashboard uses only SQLite's. The rest are compilers and an image resizer.
RUN node scripts/build.js \
 && mv node_modules/@libsql sqlite \
 && npm prune --omit=dev --omit=optional --ignore-scripts --offline --no-audit --no-fund \
 && mv sqlite node_modules/@libsql \
 && rm -rf .next/cache .next/types node_modules/next/dist/docs \
 && find .next node_modules -type f \( -name '*.map' -o -name '*.d.ts' -o -name '*.d.[cm]ts' \) -delete \
 && mkdir -p /app/docs \
 && mv LICENSE package.json next.config.js bin chart demo dist public .next node_modules /app \
 && mv docs/findings /app/docs \
 && chmod -R a+rX /app

FROM ${BASE}
LABEL org.opencontainers.image.title="mirrorpath" org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /app /app
WORKDIR /app
USER 65534:65534
EXPOSE 8484
ENTRYPOINT ["node", "/app/bin/mirrorpath.js"]
CMD ["serve"]
