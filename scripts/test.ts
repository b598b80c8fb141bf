// `npm test [-- FILTER...]`: runs every suite that this machine can, and lists the others.
// With --require-outside, a missing outside program is a failure.
import { spawnSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { HAS_SAMPLES } from '../test/lake/samples.ts'
import { missingParts } from '../test/support/outside.ts'
import { SERVICES } from './services/index.ts'

const REQUIRE_OUTSIDE = '--require-outside'

const given = process.argv.slice(2)
const missingServices = SERVICES.filter((service) => !service.isInstalled()).map(({ name }) => name)
const missing = [...missingParts(), ...missingServices]
const lack = `needs ${missing.join(', ')}; run .ci/install-outside`
if (missing.length > 0 && given.includes(REQUIRE_OUTSIDE)) {
  console.error(`test/outside ${lack}`)
  process.exit(1)
}

const projects = missing.length === 0 ? ['node', 'outside'] : ['node']
const { status } = spawnSync(
  'vitest',
  ['run', ...projects.map((name) => `--project=${name}`), ...given.filter((arg) => arg !== REQUIRE_OUTSIDE)],
  { stdio: 'inherit' },
)

for (const file of readdirSync('test', { recursive: true, encoding: 'utf8' }).sort()) {
  if (file.endsWith('.slow.test.ts')) console.log(`Skipped test/${file}: slow; run .ci/full`)
  else if (missing.length > 0 && /^outside\/.*\.test\.ts$/.test(file))
    console.log(`Skipped test/${file}: ${lack}`)
}
if (!HAS_SAMPLES)
  console.log("Skipped the tests of other engines' sample tables: SAMPLE_TABLES names no folder of them")
process.exitCode = status ?? 1
