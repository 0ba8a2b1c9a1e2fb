import fs from 'node:fs';
import { Session } from 'node:inspector/promises';
import { unlocatedContext } from '../test/fix/context.js';
import { admit } from '../src/fix/guard/guard.js';
import { slipsAt, textsWith, isInFunction, seeded } from './warm/candidates.js';
for (const [p,f] of [['more.py','more-itertools/more_itertools/more.py'],['c.py','cachetools/src/cachetools/__init__.py']]) {
const {codebase, protection} = await unlocatedContext({[p]: fs.readFileSync('/root/warm-projects/'+f,'utf8')});
const file = await codebase.file(p);
const slips = slipsAt([...file.lines.keys()].map(row=>({file,row}))).filter(isInFunction);
const pick = seeded('1');
const texts = Array.from({length:Number(process.argv[2])},()=>textsWith([pick(slips)]));
const rules={root:'/x',codebase,protection,mask:t=>t};
await admit({texts:texts[0]},rules);
const s=new Session(); s.connect(); await s.post('Profiler.enable'); await s.post('Profiler.start');
const c=process.cpuUsage(); const res=[];
for (const t of texts) {const g=await admit({texts:t},rules); res.push(g.result??'ok');}
const u=process.cpuUsage(c); console.log(p,'cpu ms',(u.user+u.system)/1000/texts.length, res.filter(r=>r=='ok').length);
const {profile}=await s.post('Profiler.stop');
const by=new Map(profile.nodes.map(n=>[n.id,n])); const tot=new Map();
const walk=(n,seen)=>{const k=n.callFrame.functionName+' '+n.callFrame.url.split('/').pop(); let t=n.hitCount; for(const c of n.children??[]) t+=walk(by.get(c),[...seen,k]); if(!seen.includes(k)&&/\.ts$|^parse/.test(k)) tot.set(k,(tot.get(k)??0)+t); return t};
const all=walk(profile.nodes[0],[]);
console.log([...tot].sort((a,b)=>b[1]-a[1]).slice(0,14).map(([k,t])=>`${Math.round(100*t/all)}% ${k}`).join(', '));
}
