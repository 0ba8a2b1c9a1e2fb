import fs from 'node:fs';
import ts from '@vscode/tree-sitter-wasm';
import { withTree } from '../src/patch/syntax.js';
import { languageOf } from '../src/patch/languages.js';
import { seeded } from './warm/candidates.js';
const dump=(root)=>{const c=root.walk(); let o=''; for(;;){o+=`${c.nodeTypeId},${c.startIndex},${c.endIndex},${c.startPosition.row},${c.startPosition.column};`; if(c.gotoFirstChild())continue; while(!c.gotoNextSibling()) if(!c.gotoParent()){c.delete();return o}}};
for (const f of ['click/src/click/formatting.py','commander.js/lib/argument.js','pflag/bool.go','similar/src/algorithms/replace.rs']) {
const text=fs.readFileSync('/root/warm-projects/'+f,'utf8').replace('the','thé😀'), lang=languageOf(f), pick=seeded('2');
await withTree(lang,text,()=>0);
const p=new ts.Parser().setLanguage(await ts.Language.load(`dist/wasm/tree-sitter-${lang.name}.wasm`));
let bad=0, ok=0;
for(let i=0;i<200;i++){const l=text.split('\n'); const r=pick([...l.keys()]);
 pick([()=>l.splice(r,1),()=>l.splice(r,0,l[r]),()=>l[r]=l[r].slice(4),()=>l[r]='    '+l[r],()=>l.splice(r,0,pick(l)),()=>l[r]=l[r].replace(/\w+/,'x1')])();
 const t=l.join('\n'); const full=p.parse(t); if(!full.rootNode.hasError) ok++;
 if(await withTree(lang,t,dump)!==dump(full.rootNode)) {bad++; console.log(r,JSON.stringify(l.slice(r-1,r+2)), full.rootNode.hasError)} full.delete();}
console.log(f,{ok,bad});
}
