"""A small, healthy Vite and React app whose router redirects as it opens."""

from tests.verify.tools import package

HOME = "src/Home.jsx"
VITE = package(
    ["react", "react-dom", "react-router-dom", "vite", "@vitejs/plugin-react"], build="vite build"
) | {
    "vite.config.mjs": "import react from '@vitejs/plugin-react';\nexport default { plugins: [react()] };\n",
    "index.html": '<!doctype html><div id="root"></div><script type="module" src="/src/main.jsx"></script>',
    "src/main.jsx": """import { createRoot } from "react-dom/client";
import { BrowserRouter, Navigate, Route, Routes } from "react-router-dom";
import Home from "./Home.jsx";

createRoot(document.getElementById("root")).render(
  <BrowserRouter>
    <Routes>
      <Route path="/" element={<Navigate to="/home" />} />
      <Route path="/home/*" element={<Home />} />
    </Routes>
  </BrowserRouter>,
);
""",
    HOME: """import { useEffect, useState } from "react";

export default function Home() {
  const [slots, setSlots] = useState([]);
  useEffect(() => setSlots(["9:00"]), []);
  // home
  return <h1>Free at {slots.join()}</h1>;
}
""",
}
